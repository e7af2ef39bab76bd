package dev.relay.connector.fix;

import static java.util.Objects.requireNonNull;

import dev.relay.api.plugin.Option;
import dev.relay.api.plugin.OptionException;
import dev.relay.api.plugin.OptionType;
import dev.relay.api.plugin.Options;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;
import quickfix.ConfigError;
import quickfix.DataDictionary;

/**
 * A data dictionary.
 *
 * @param location as QuickFIX/J takes it
 * @param transport that of the header and the session's own messages, which from FIX 5 on is another
 */
record Dictionary(
        String location, DataDictionary application, DataDictionary transport, Map<String, String> messageNames) {
    static final String TRANSPORT = "FIXT11.xml";
    static final Option OPTION = Option.of(
            "dictionary",
            OptionType.TEXT,
            "FIX44",
            "FIX40 to FIX44, FIX50, FIX50SP1, FIX50SP2, or a file in QuickFIX's XML");
    private static final int MAX_BYTES = 32 << 20;

    /** Reads {@link #OPTION}, or throws {@link OptionException}. */
    static Dictionary of(Options options) {
        String given = options.text(OPTION.name());
        String standard = given.toUpperCase(Locale.ROOT).replaceAll("\\.XML$|\\.", "");
        boolean shipped = standard.matches("FIX(4[0-4]|50(SP[12])?)")
                && !Files.exists(options.root().resolve(given));
        String location =
                shipped ? standard + ".xml" : options.root().resolve(given).toString();
        try (InputStream in = shipped ? resource(location) : Files.newInputStream(Path.of(location))) {
            byte[] xml = in.readNBytes(MAX_BYTES);
            Map<String, String> names = messageNames(xml);
            DataDictionary application = new DataDictionary(new ByteArrayInputStream(xml));
            return new Dictionary(
                    location, application, application.getVersion().startsWith("FIX.4") ? application : fixt(), names);
        } catch (IOException | ConfigError | SAXException | ParserConfigurationException e) {
            throw new OptionException(
                    OPTION.name(),
                    e instanceof NoSuchFileException
                            ? "it is neither a version such as FIX44 nor a file"
                            : "it cannot be read: " + e.getMessage());
        }
    }

    String beginString() {
        return transport.getVersion();
    }

    private static DataDictionary fixt() throws IOException, ConfigError {
        try (InputStream in = resource(TRANSPORT)) {
            return new DataDictionary(in);
        }
    }

    private static InputStream resource(String name) {
        return requireNonNull(DataDictionary.class.getResourceAsStream("/" + name));
    }

    /** QuickFIX/J goes only from a message's name to its type. */
    private static Map<String, String> messageNames(byte[] xml)
            throws IOException, SAXException, ParserConfigurationException {
        DocumentBuilderFactory factory = DocumentBuilderFactory.newInstance();
        factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
        NodeList messages = factory.newDocumentBuilder()
                .parse(new ByteArrayInputStream(xml))
                .getElementsByTagName("message");
        Map<String, String> names = new HashMap<>();
        for (int i = 0; i < messages.getLength(); i++) {
            Element message = (Element) messages.item(i);
            names.put(message.getAttribute("msgtype"), message.getAttribute("name"));
        }
        return names;
    }
}
